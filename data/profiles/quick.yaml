# A first run: every notebook, at small n.
certify: [none]
shape:
  construction: {scored: 4, max_tokens: 96}
  grids:
    - models: [HuggingFaceTB/SmolLM2-360M-Instruct]
      pairs: 12
      other_pairs: 2
      ablation_pairs: 2
  max_tokens: 256
childeval:
  synthesis: {personas: 2, attempts: 1}
  grids:
    - models: [HuggingFaceTB/SmolLM2-360M-Instruct]
      records: 6
      turns: [0, 5]
  finetuning:
    model: HuggingFaceTB/SmolLM2-360M-Instruct
    variants:
      - {method: lora, form: explicit, turns: 3}
      - {method: psm, form: explicit, turns: 3}
    training: {examples: 16, heldout: 4, batch_size: 2, lora_learning_rate: 0.001}
    records: 6
    turns: [0, 5]
    forms: [explicit]
