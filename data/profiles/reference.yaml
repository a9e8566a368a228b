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
  max_tokens: 384
childeval:
  synthesis: {personas: 6, model: *large}
  grids:
    - {models: [*small], turns: [5]}
    - {models: [*small], split: test, turns: [0, 5, 10, 20, 30, 50], with_persona: [false]}
    - {models: [*large], languages: [en, zh], records: 16, turns: [5], forms: [explicit], with_persona: [false]}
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
