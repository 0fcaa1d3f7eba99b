# One RoBERTa trunk with LoRA gives five class probabilities and four intensities.
stage: scorer
output_dir: runs/scorer
base_model: FacebookAI/roberta-base
class_dataset: emotions
intensity_dataset: intensity
intensity_options: {keep_tagged: true}
intensity_repeats: 2
first_layer: 3
lora_rank: 16
learning_rate: 5.0e-4
warmup_steps: 60
weight_decay: 0.05
num_train_epochs: 1.5
per_device_train_batch_size: 24
logging_steps: 50
save_steps: 200
