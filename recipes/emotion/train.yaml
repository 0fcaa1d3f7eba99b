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

  - include: ../../reward_models/scorer/train.yaml
    output_dir: "{output_dir}/scorer"

  - include: ../../reward_models/editor/train.yaml
    output_dir: "{output_dir}/editor"

  - include: rl.yaml
    for_each: [anger-low, anger-high, fear-low, fear-high, joy-low, joy-high, sadness-low, sadness-high]
    output_dir: "{output_dir}/{style}"
    styles: ["{style}"]
    warm_start: "{output_dir}/corrected"
    scorer: "{output_dir}/scorer"
    editor: "{output_dir}/editor"

  - stage: bundle
    output_dir: "{output_dir}/rewriter"
    shortlist: [demos, plain-demos, corrections]
    runs:
      - "{output_dir}/anger-low"
      - "{output_dir}/anger-high"
      - "{output_dir}/fear-low"
      - "{output_dir}/fear-high"
      - "{output_dir}/joy-low"
      - "{output_dir}/joy-high"
      - "{output_dir}/sadness-low"
      - "{output_dir}/sadness-high"
