# ChildEval's training grid and preference memory, with their controls, in both languages. It has not been run yet.
childeval:
  records: [../children/records, ../children/more-records]
  max_tokens: 128
  grids:
    - {models: [&small ibm-granite/granite-4.0-350m], languages: &both [en, zh], split: test, turns: [0, 5]}
  memory:
    language: *both
    grids:
      - {methods: [prompting, same examples, memory], forms: [explicit, implicit, absent], turns: [50], split: test}
  finetuning:
    model: *small
    language: *both
    turns: [0, 5, 10]
    training:
      validation: true
      heldout: 60
      batch_size: 8
      evaluations: 6
      lora_learning_rate: [0.0003, 0.001]
      psm_learning_rate: [0.003, 0.01, 0.03]
    variants:
      - {method: lora, form: explicit, turns: 5, seeds: 3}
      - {method: lora, form: explicit, turns: 5, with_persona: true, seeds: 3}
      - {method: psm, form: explicit, turns: 5, seeds: 3}
      - {method: lora, form: implicit}
      - {method: lora, form: implicit, with_persona: true}
      - {method: psm, form: implicit}
