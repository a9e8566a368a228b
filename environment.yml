# From the top of the checkout: conda env create -f environment.yml
name: tutorlab
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - pip
  - pip:
      - torch==2.13.0
      - --editable .
