# The whole rewriter. Run it again to go on from where it stopped.
output_dir: runs/emotion
stages:
  - include: warm-start.yaml
    output_dir: "{output_dir}/warm-start"

  - include: ../../reward_models/scorer/train.yaml
    output_dir: "{output_dir}/scorer"

  # What all pairs must learn, such as not to stutter, is learnt once.
  - include: rl.yaml
    output_dir: "{output_dir}/shared"
    styles: &pairs [anger-low, anger-high, fear-low, fear-high, joy-low, joy-high, sadness-low, sadness-high]
    warm_start: "{output_dir}/warm-start"
    scorer: "{output_dir}/scorer"
    learning_rate: 4.0e-4
    warmup_steps: 4
    max_steps: 160
    eval_rows: 96
    eval_on_start: true
    eval_steps: 40
    save_steps: 40

  - include: rl.yaml
    for_each: *pairs
    output_dir: "{output_dir}/{style}"
    styles: ["{style}"]
    warm_start: "{output_dir}/warm-start"
    init_adapter: "{output_dir}/shared"
    scorer: "{output_dir}/scorer"
    learning_rate: 3.0e-4
    warmup_steps: 3
    max_steps: 40

  - stage: bundle
    output_dir: "{output_dir}/rewriter"
    runs:
      - "{output_dir}/anger-low"
      - "{output_dir}/anger-high"
      - "{output_dir}/fear-low"
      - "{output_dir}/fear-high"
      - "{output_dir}/joy-low"
      - "{output_dir}/joy-high"
      - "{output_dir}/sadness-low"
      - "{output_dir}/sadness-high"
