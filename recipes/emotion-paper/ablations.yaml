# After short.yaml, in its folder: both pairs from a denoising warm start, and both without naturalness.
output_dir: runs/emotion-paper-short
stages:
  - include: paraphrase.yaml
    output_dir: "{output_dir}/denoising"
    learns_from: denoising
    max_steps: 120

  - &high
    include: short-rl.yaml
    dataset: "{output_dir}/distant/train.jsonl"
    warm_start: "{output_dir}/warm-start"
    output_dir: "{output_dir}/no-naturalness-joy-high"
    styles: [joy-high]
    rewards: &high-rewards
      similarity: 0.75
      fluency: 0.75
      emotion: {start: 1.5, end: 0.1}
      intensity: {start: 1, end: 2.5}

  - &low
    <<: *high
    output_dir: "{output_dir}/no-naturalness-anger-low"
    styles: [anger-low]
    rewards: &low-rewards
      similarity: 0.75
      fluency: 0.75
      emotion: {start: 1.5, end: 0.5}
      intensity: {start: 0.1, end: 2}

  - <<: *high
    warm_start: "{output_dir}/denoising"
    output_dir: "{output_dir}/denoising-joy-high"
    rewards:
      <<: *high-rewards
      naturalness: &naturalness {start: 1, delay: 20}

  - <<: *low
    warm_start: "{output_dir}/denoising"
    output_dir: "{output_dir}/denoising-anger-low"
    rewards:
      <<: *low-rewards
      naturalness: *naturalness
