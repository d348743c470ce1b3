"""Creating neural engines and chat models from a run's options. Imports PyTorch."""

from dataclasses import dataclass

from smtmwe.errors import UserError
from smtmwe.experiment.neural_options import NEURAL_ARCHITECTURES
from smtmwe.experiment.options import RunOptions
from smtmwe.experiment.steps.data import resolve_language_pair
from smtmwe.neural.chat import ChatModel, ChatTranslator, LocalChatModel, RemoteChatModel
from smtmwe.neural.engine import NeuralEngine, PretrainedEngine
from smtmwe.system_spec import Engine, PlannedSystem, SystemSpec, TrainingData
from smtmwe.text.language_pair import LanguagePair
from smtmwe.translation.raw_text_adapter import RawTextAdapter
from smtmwe.workflow.steps import create_uncached_step


def create_neural_engine(model_name: str, options: RunOptions) -> Engine:
    """Return the engine for `model_name`, with the settings of `options`.

    `model_name` is an architecture, `chat`, or the name or directory of a Hugging Face model.
    """
    if model_name in NEURAL_ARCHITECTURES:
        return NeuralEngine(model_name, options.neural_preset, options.neural_updates, options.beam)
    language_pair = resolve_language_pair(options)
    if model_name == "chat":
        return _ChatEngine(create_chat_model(options), language_pair)
    model_language_codes = tuple(options.neural_codes.split(",")) if options.neural_codes else ()
    return PretrainedEngine.from_model_name(
        model_name, language_pair, options.neural_prefix, model_language_codes, options.beam
    )


def create_chat_model(options: RunOptions) -> ChatModel:
    """Return the model `options.chat_model`: remote if `options.chat_address` is set, or local."""
    if not options.chat_model:
        raise UserError("Name a language model with --chat-model.")
    if options.chat_address:
        return RemoteChatModel(options.chat_address, options.chat_model, options.chat_timeout)
    from smtmwe.neural.huggingface.hub import PretrainedModelReference

    model_reference = PretrainedModelReference.from_name(options.chat_model)
    return LocalChatModel(options.chat_model, model_reference.version)


@dataclass(frozen=True)
class _ChatEngine:
    """Translates by prompting a chat model.

    Its system has no artifacts, so a stored run never sends text to a server.
    """

    chat_model: ChatModel
    language_pair: LanguagePair
    name = "neural"
    is_phrase_based = False
    is_trainable = False

    def plan_system(
        self, system_spec: SystemSpec, training_data: TrainingData, seed: tuple[int, ...]
    ) -> PlannedSystem:
        """Return the chat model as a system. `system_spec` must be `training_data`'s baseline."""
        if not system_spec.is_baseline(training_data):
            raise UserError("A chat model is not trained, so it supports only the baseline.")
        translator = create_uncached_step(ChatTranslator, self.chat_model, self.language_pair)
        return PlannedSystem(create_uncached_step(RawTextAdapter, translator))
