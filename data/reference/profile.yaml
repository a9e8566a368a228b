# The settings of the stored run. `python -m tutorlab.reference store` writes this file.
name: reference
shape:
  seeds: [43]  # the guarded tutor was developed on seed 42
  construction: {scored: 8, max_tokens: 96}
  grids:
    - models: [&small HuggingFaceTB/SmolLM2-360M-Instruct]
      pairs: 64
      pipeline_pairs: 24
      pipeline_steps: false
      other_pairs: 6
      ablation_pairs: 6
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
