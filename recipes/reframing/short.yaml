# The published table: the recipe with LoRA and fewer steps, for two CPU cores.
output_dir: runs/reframing-short
stages:
  - &finetune
    include: finetune.yaml
    output_dir: "{output_dir}/baseline"
    max_steps: 100
    <<: &lora
      lora_rank: 32
      learning_rate: 6.0e-4
      warmup_steps: 10
      per_device_train_batch_size: 24

  - &multitask
    include: multitask.yaml
    output_dir: "{output_dir}/multitask"
    max_steps: 200
    <<: *lora

  - <<: *finetune
    for_each: [ST2PG, PG2ST, PG, ST]
    output_dir: "{output_dir}/{style}"
    two_encoders: "{output_dir}/multitask"
    flow: "{style}"

  - <<: *finetune
    output_dir: "{output_dir}/t5-baseline"
    base_model: google-t5/t5-small
    learning_rate: 2.0e-3

  - <<: *multitask
    output_dir: "{output_dir}/t5-multitask"
    base_model: google-t5/t5-small
    learning_rate: 2.0e-3

  - <<: *finetune
    output_dir: "{output_dir}/t5-ST2PG"
    two_encoders: "{output_dir}/t5-multitask"
    flow: ST2PG
    learning_rate: 2.0e-3
