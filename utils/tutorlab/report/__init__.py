"""Static sites that need no network: tables whose rates lead to their cases."""
