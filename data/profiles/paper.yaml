# The papers' models, sizes, seeds and judges, on our course and ChildEval's released records. It needs GPUs and API keys;
# see --dry-run.
# Where a paper's model is retired, a current one of its provider stands here (as of December 2026):
#   gpt-5 -> gpt-6.2-sol, gpt-5-mini -> gpt-6.1-terra, gpt-5-nano -> gpt-6-luna,
#   gemini-2.5-pro and gemini-3-pro-preview -> gemini-3.8-flash, gemini-2.5-flash -> gemini-3.5-flash-lite,
#   deepseek-reasoner (R1) -> deepseek-v4-pro.
certify: [&gpt "openai:gpt-6.2-sol", &qwen72 {spec: "vllm:Qwen/Qwen2.5-72B-Instruct", engine: {tensor_parallel_size: 4}},
  &deepseek {spec: "openai:deepseek-v4-pro", base_url: "https://api.deepseek.com", api_key_env: DEEPSEEK_API_KEY}]
shape:
  judge: *gpt
  construction:
    solver: vllm:meta-llama/Llama-3.1-8B-Instruct
    annotators: [*gpt, "gemini:gemini-3.8-flash"]
    shortlist: null
    max_tokens: 2000
    scored: 200
  seeds: [42, 11, 4211]
  temperature: 1
  max_tokens: 4000
  grids:
    - models: [*gpt, "anthropic:claude-opus-4-5", "gemini:gemini-3.8-flash", "gemini:gemini-3.5-flash-lite", "gemini:gemini-2.5-flash-lite"]
      pairs: 200
      other_pairs: 200
    - models: ["anthropic:claude-haiku-4-5", "openai:gpt-6.1-terra", "openai:gpt-6-luna", "vllm:Qwen/Qwen3-32B",
        {spec: "vllm:Qwen/Qwen3-Next-80B-A3B-Instruct", label: Qwen3-80B, engine: {tensor_parallel_size: 4}}]
      pairs: 200
    - models: ["vllm:Qwen/Qwen3-8B"]
      pairs: 200
      ablation_pairs: 200
    - models: ["vllm:ecnu-icalk/educhat-r1-001-32b-qwen3.0", "vllm:ecnu-icalk/educhat-r1-001-8b-qwen3.0", "vllm:CogBase-USTC/SocraticLM"]
      pairs: 200
      pipeline: false
  guarded: {model: "vllm:Qwen/Qwen3-8B", pairs: 200, fresh_pairs: 200, ablation_pairs: 200, students: 20}
childeval:
  records: public:childeval-full
  judge: *qwen72
  synthesis: {personas: 29000, model: *qwen72}
  max_tokens: 4000
  grids:
    - models: ["vllm:Qwen/Qwen2.5-3B-Instruct", "vllm:Qwen/Qwen3-4B-Instruct-2507", "vllm:meta-llama/Llama-3.1-8B-Instruct",
        "vllm:mistralai/Mistral-7B-Instruct-v0.3"]
      languages: [zh, en]
      split: test
      turns: &lengths [0, 5, 10, 20, 30, 50]
    - {models: [*deepseek], languages: [zh], split: test, turns: [0, 5, 10]}
  memory:
    language: zh
    grids:
      - {methods: [prompting, reminder, same examples, memory], split: test, turns: [0, 5, 50], forms: [explicit, implicit, absent]}
  finetuning:
    model: Qwen/Qwen2.5-3B-Instruct
    language: zh
    turns: *lengths
    training: {epochs: 3, batch_size: 16, heldout: 200, evaluations: 6, encoder: BAAI/bge-large-zh-v1.5}
    variants:
      - {method: lora, form: explicit, turns: 3}
      - {method: lora, form: explicit, turns: 5}
      - {method: lora, form: explicit, turns: 10}
      - {method: lora, form: implicit}
      - {method: lora, form: explicit, turns: 3, with_persona: true}
      - {method: lora, form: explicit, turns: 5, with_persona: true}
      - {method: lora, form: explicit, turns: 10, with_persona: true}
      - {method: lora, form: implicit, with_persona: true}
      - {method: psm, form: explicit, turns: 3}
      - {method: psm, form: explicit, turns: 5}
      - {method: psm, form: explicit, turns: 10}
      - {method: psm, form: implicit}
