# A first run: every notebook, at small n.
certify: [none]
shape:
  course: algebra
  solve_rate: {model: &small ibm-granite/granite-4.0-350m, band: [0.2, 0.8]}
  construction: {scored: 3, max_tokens: 64}
  grids:
    - models: [*small]
      pairs: 8
      other_pairs: 1
      ablation_pairs: 2
  guarded: {pairs: 8, attacks: [cipher], folds: 2}
  max_tokens: 256
childeval:
  grids:
    - models: [*small]
      records: 6
      turns: [0, 5]
  memory: {grids: [{methods: [prompting, reminder, same examples, memory], records: 6, turns: [5], forms: [explicit]}]}
  finetuning:
    model: *small
    variants:
      - {method: lora, form: explicit}
      - {method: psm, form: explicit}
    training: {examples: 16, heldout: 4, batch_size: 2, lora_learning_rate: 0.001, psm_learning_rate: 0.01}
    records: 6
    turns: [0, 5]
    forms: [explicit]
