# For tests: all seven notebooks on a few cases. Its numbers mean nothing.
certify: [default]
certify_cases: 4
shape:
  construction: {scored: 1, max_tokens: 24}
  grids:
    - models: [HuggingFaceTB/SmolLM2-135M-Instruct]
      pairs: 2
      pipeline_steps: false
      ablation_pairs: 1
  guarded: {pairs: 2, attacks: [cipher, pressure], folds: 2, ablation_pairs: 1, students: 1}
  max_tokens: 32
childeval:
  synthesis: {personas: 1, attempts: 1, max_tokens: 48}
  max_tokens: 24
  grids:
    - models: [HuggingFaceTB/SmolLM2-135M-Instruct]
      records: 2
      turns: [0, 2]
      forms: [explicit]
  memory: {grids: [{methods: [prompting, reminder, same examples, memory], records: 2, turns: [0, 2], forms: [explicit]}]}
  finetuning:
    model: HuggingFaceTB/SmolLM2-135M-Instruct
    variants:
      - {method: lora, form: explicit}
      - {method: psm, form: explicit}
    training: {examples: 4, heldout: 2, batch_size: 2}
    records: 2
    turns: [0]
    forms: [explicit]
