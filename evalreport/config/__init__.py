"""YAML to `Config`."""

from evalreport.config.dataset import DatasetConfig
from evalreport.config.gates import GateConfig
from evalreport.config.schema import Config, ExamplesConfig, ModelConfig, SplitConfig
from evalreport.config.threshold import ThresholdConfig

__all__ = ["Config", "DatasetConfig", "ExamplesConfig", "GateConfig", "ModelConfig", "SplitConfig", "ThresholdConfig"]
