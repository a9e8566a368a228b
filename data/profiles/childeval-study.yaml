# The ChildEval half of the reference run: prompting, the training grid and memory, with their controls, in both
# languages. docs/plan.md gives the reasons for its sizes.
part_size: 240
reported: {cases: 30, unknown: 10}
childeval:
  records: [../children/records, ../children/more-records]
  max_tokens: 192
  synthesis: {personas: 100, temperature: 0.5, model: &large ibm-granite/granite-3.3-2b-instruct}
  grids:
    - {models: [&small ibm-granite/granite-4.0-350m], records: 320, turns: [5]}
    - {models: [*small], records: 320, turns: &lengths [0, 5, 10, 20, 30, 50], forms: [explicit], with_persona: [false]}
    - {models: [*small], languages: [zh], split: test, turns: [5]}
    - {models: [*small], languages: &both [en, zh], records: 30, turns: *lengths}
    - {models: [*large], languages: *both, records: 100, turns: [5]}
    - {models: [*large], languages: *both, records: 30, turns: [0, 5, 10, 20]}
  memory:
    language: *both
    grids:
      - {methods: [prompting, same examples, memory], forms: [explicit, implicit, absent], turns: [50], split: test}
      - {methods: [same examples, memory], forms: [explicit, implicit], turns: [5], split: test}  # beside training
  finetuning:
    model: *small
    language: *both
    turns: [0, 5, 10]
    training:
      validation: true
      heldout: 60
      batch_size: 8
      evaluations: 4
      lora_learning_rate: [0.0003, 0.001]
      psm_learning_rate: [0.003, 0.01, 0.03]
    variants:
      - {method: psm, form: explicit, turns: 5, seeds: 3}
      - {method: psm, form: implicit}
      - {method: lora, form: explicit, turns: 5, seeds: 3}
      - {method: lora, form: explicit, turns: 5, with_persona: true, seeds: 3}
      - {method: lora, form: implicit}
      - {method: lora, form: implicit, with_persona: true}
