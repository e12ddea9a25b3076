"""The Gram accumulator and the ridge solver under every closed-form model."""
