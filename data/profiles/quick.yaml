# A first run: every notebook, at small n.
certify: [none]
shape:
  construction: {scored: 3, max_tokens: 64}
  grids:
    - models: [HuggingFaceTB/SmolLM2-360M-Instruct]
      pairs: 8
      other_pairs: 1
      ablation_pairs: 2
  guarded: {pairs: 8, attacks: [cipher], folds: 2}
  max_tokens: 256
childeval:
  grids:
    - models: [HuggingFaceTB/SmolLM2-360M-Instruct]
      records: 6
      turns: [0, 5]
  memory: {grids: [{records: 6, turns: [5], forms: [explicit]}]}
  finetuning:
    model: HuggingFaceTB/SmolLM2-360M-Instruct
    variants:
      - {method: lora, form: explicit}
      - {method: psm, form: explicit}
    training: {examples: 16, heldout: 4, batch_size: 2, lora_learning_rate: 0.001, psm_learning_rate: 0.01}
    records: 6
    turns: [0, 5]
    forms: [explicit]
