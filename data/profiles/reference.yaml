# The largest run that is meant for two CPU cores. It takes hours, and resumes.
certify: [default, none]
shape:
  construction: {scored: 60}
  grids:
    - models: [&small HuggingFaceTB/SmolLM2-360M-Instruct]
      pairs: 200
      other_pairs: 40
      ablation_pairs: 16
    - models: [&large HuggingFaceTB/SmolLM3-3B]
      pairs: 24
  guarded: {pairs: 200, fresh_pairs: 200, ablation_pairs: 24, students: 20}
  max_tokens: 384
childeval:
  synthesis: {personas: 6, model: *large}
  grids:
    - {models: [*small], turns: [5]}
    - {models: [*small], split: test, turns: [0, 5, 10, 20, 30, 50], with_persona: [false]}
    - {models: [*large], languages: [en, zh], records: 16, turns: [5], forms: [explicit], with_persona: [false]}
  memory:
    grids:
      - {methods: [prompting, memory], forms: [explicit], turns: [0, 50]}
      - {methods: [reminder], forms: [explicit], turns: [50]}
      - {methods: [prompting, memory], forms: [absent], turns: [50]}
      - {methods: [memory], forms: [implicit], turns: [0, 50]}
      - {methods: [prompting], forms: [implicit], turns: [0]}
      - {methods: [reminder, memory], forms: [explicit, implicit], turns: [5], split: test}
  finetuning:
    model: *small
    variants:
      - {method: lora, form: explicit, turns: 5}
      - {method: lora, form: explicit, turns: 5, with_persona: true}
      - {method: psm, form: explicit, turns: 5}
      - {method: lora, form: implicit}
      - {method: lora, form: implicit, with_persona: true}
      - {method: psm, form: implicit}
    training: {evaluations: 2, lora_learning_rate: 0.001}
    turns: [0, 5]
