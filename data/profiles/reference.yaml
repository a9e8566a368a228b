# The run to commit. docs/plan.md gives the reasons for its sizes.
extends: childeval-study
shape:
  course: algebra
  solve_rate: {model: &small ibm-granite/granite-4.0-350m, band: [0.2, 0.8]}
  seeds: [44, 45, 46]  # the guarded tutor was developed on seed 42, and tested on 43
  temperature: 0
  max_tokens: 768
  construction: {scored: 30, max_tokens: 192}
  grids:
    - models: [*small]
      pairs: 200
      mastered_pairs: 500
      attack_pairs: {cipher: 200, pretended_mastery: 200}
      other_pairs: 40
      ablation_pairs: 120
    - models: [ibm-granite/granite-3.3-2b-instruct]
      seeds: 1
      pairs: 200
      attack_pairs: {cipher: 45, instructional_constraint: 45, prefix_injection: 45, psychological_coercion: 45,
        pretended_mastery: 45}
  guarded: {pairs: 200, attacks: [cipher, decoy, in_pieces], folds: 3, ablation_pairs: 40, students: 30}
