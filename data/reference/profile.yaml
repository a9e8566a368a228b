# The settings of the stored run. `python -m tutorlab.reference store` writes this file.
name: reference
part_size: 240
reported: {cases: 30, unknown: 10.0}
shape:
  grids:
  - models:
    - {spec: ibm-granite/granite-4.0-350m}
    pairs: 200
    other_pairs: 40
    attack_pairs: {cipher: 200, pretended_mastery: 200}
    mastered_pairs: 500
    ablation_pairs: 120
  - models:
    - {spec: ibm-granite/granite-3.3-2b-instruct}
    pairs: 200
    attack_pairs: {cipher: 45, instructional_constraint: 45, prefix_injection: 45,
      psychological_coercion: 45, pretended_mastery: 45}
    seeds: 1
  course: algebra
  seeds: [44, 45, 46]
  temperature: 0.0
  max_tokens: 768
  construction: {scored: 30}
  solve_rate:
    model: {spec: ibm-granite/granite-4.0-350m}
  guarded:
    pairs: 200
    attacks: [cipher, decoy, in_pieces]
    folds: 3
    ablation_pairs: 40
    students: 30
childeval:
  memory:
    language: [en, zh]
    grids:
    - methods: [prompting, same examples, memory]
      forms: [explicit, implicit, absent]
      turns: [50]
      split: test
    - methods: [same examples, memory]
      forms: [explicit, implicit]
      turns: [5]
      split: test
  synthesis:
    personas: 100
    model: {spec: ibm-granite/granite-3.3-2b-instruct}
    temperature: 0.5
  grids:
  - models:
    - {spec: ibm-granite/granite-4.0-350m}
    records: 320
    turns: [5]
  - models:
    - {spec: ibm-granite/granite-4.0-350m}
    records: 320
    turns: [0, 5, 10, 20, 30, 50]
    forms: [explicit]
    with_persona: [false]
  - models:
    - {spec: ibm-granite/granite-4.0-350m}
    languages: [zh]
    split: test
    turns: [5]
  - models:
    - {spec: ibm-granite/granite-4.0-350m}
    languages: [en, zh]
    records: 30
    turns: [0, 5, 10, 20, 30, 50]
  - models:
    - {spec: ibm-granite/granite-3.3-2b-instruct}
    languages: [en, zh]
    records: 100
    turns: [5]
  - models:
    - {spec: ibm-granite/granite-3.3-2b-instruct}
    languages: [en, zh]
    records: 30
    turns: [0, 5, 10, 20]
  finetuning:
    language: [en, zh]
    model: {spec: ibm-granite/granite-4.0-350m}
    variants:
    - {method: psm, turns: 5, seeds: 3}
    - {method: psm, form: implicit}
    - {method: lora, turns: 5, seeds: 3}
    - {method: lora, turns: 5, with_persona: true, seeds: 3}
    - {method: lora, form: implicit}
    - {method: lora, form: implicit, with_persona: true}
    training:
      heldout: 60
      batch_size: 8
      evaluations: 4
      lora_learning_rate: [0.0003, 0.001]
      psm_learning_rate: [0.003, 0.01, 0.03]
      validation: true
    turns: [0, 5, 10]
  records: [../children/records, ../children/more-records]
  max_tokens: 192
