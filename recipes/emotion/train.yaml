# The whole rewriter. Run it again to go on from where it stopped.
output_dir: runs/emotion
stages:
  - include: warm-start.yaml
    output_dir: "{output_dir}/warm-start"

  - include: plain.yaml
    output_dir: "{output_dir}/plain"
    init_adapter: "{output_dir}/warm-start"

  - include: plain.yaml
    output_dir: "{output_dir}/corrected"
    init_adapter: "{output_dir}/plain"
    dataset: corrections
    learning_rate: 1.5e-4
    warmup_steps: 8

  - include: cued.yaml
    output_dir: "{output_dir}/cued"
    init_adapter: "{output_dir}/corrected"

  - include: plain.yaml
    output_dir: "{output_dir}/cued-corrected"
    init_adapter: "{output_dir}/cued"
    dataset: cued-corrections
    learning_rate: 4.0e-4
    warmup_steps: 10

  - include: compared.yaml
    output_dir: "{output_dir}/compared"
    init_adapter: "{output_dir}/cued-corrected"

  - include: compared-again.yaml
    output_dir: "{output_dir}/compared-again"
    init_adapter: "{output_dir}/compared"

  - include: ../../reward_models/scorer/train.yaml
    output_dir: "{output_dir}/scorer"

  - include: ../../reward_models/editor/train.yaml
    output_dir: "{output_dir}/editor"

  - include: ../../reward_models/editor/cued.yaml
    output_dir: "{output_dir}/cued-editor"
    init_adapter: "{output_dir}/editor"

  - include: ../../reward_models/editor/cued.yaml
    output_dir: "{output_dir}/later-editor"
    init_adapter: "{output_dir}/cued-editor"
    dataset: later-ratings
    learning_rate: 3.0e-4
    max_steps: 520

  # What makes a rewrite good is mostly the same for every pair, so they learn it together first.
  - &rl
    include: rl.yaml
    output_dir: "{output_dir}/shared"
    styles: &pairs [anger-low, anger-high, fear-low, fear-high, joy-low, joy-high, sadness-low, sadness-high]
    warm_start: "{output_dir}/compared-again"
    scorer: "{output_dir}/scorer"
    editor: "{output_dir}/later-editor"
    max_steps: 96

  - <<: *rl
    for_each: *pairs
    output_dir: "{output_dir}/{style}"
    styles: ["{style}"]
    init_adapter: "{output_dir}/shared"
    learning_rate: 3.0e-4
    warmup_steps: 0
    max_steps: 14

  - stage: bundle
    output_dir: "{output_dir}/rewriter"
    shortlist: [demos, plain-demos, corrections, cued-demos, cued-corrections]
    overused: [absolutely, bit, cross, heartbroken, little, seething, shaking, terrified, utterly]
    runs:
      - "{output_dir}/anger-low"
      - "{output_dir}/anger-high"
      - "{output_dir}/fear-low"
      - "{output_dir}/fear-high"
      - "{output_dir}/joy-low"
      - "{output_dir}/joy-high"
      - "{output_dir}/sadness-low"
      - "{output_dir}/sadness-high"
