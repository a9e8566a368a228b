# The run to commit, sized for a few hours on two CPU cores with bf16. It resumes.
shape:
  course: algebra
  solve_rate: {model: &small ibm-granite/granite-4.0-350m, band: [0.2, 0.8]}
  seeds: [43]  # the guarded tutor was developed on seed 42
  construction: {scored: 8, max_tokens: 96}
  grids:
    - models: [*small]
      pairs: 64
      pipeline_pairs: 24
      other_pairs: 6
      ablation_pairs: 6
  guarded: {pairs: 200, fresh_pairs: 200, ablation_pairs: 42, students: 20}
  max_tokens: 384
childeval:
  synthesis: {personas: 2, attempts: 1}
  grids:
    - {models: [*small], split: test, turns: [0, 5], with_persona: [false]}
    - {models: [*small], split: test, turns: [5], forms: [explicit], with_persona: [true]}
    - {models: [*small], split: test, turns: [5, 50], forms: [explicit], with_persona: [false]}
  memory:
    grids:
      - {methods: [prompting], forms: [explicit], turns: [0]}
      - {methods: [memory], forms: [explicit], turns: [0, 50]}
      - {methods: [prompting, memory], forms: [absent], turns: [50]}
      - {methods: [prompting, reminder], forms: [explicit], turns: [50], records: 60}
      - {methods: [prompting], forms: [implicit], turns: [0], records: 60}
      - {methods: [memory], forms: [implicit], turns: [0, 50], records: 60}
      - {methods: [reminder, memory], forms: [explicit], turns: [5], split: test}
  finetuning:
    model: *small
    variants:
      - {method: lora, form: explicit}
      - {method: psm, form: explicit}
    training: {evaluations: 2, lora_learning_rate: 0.001, psm_learning_rate: 0.01}
    turns: [0, 5]
