from . import evaluation as evaluation
from . import studies as studies
from .disturb.base import Compose as Compose
from .disturb.labels import DirectionalDisturbLabel as DirectionalDisturbLabel
from .disturb.labels import DisturbLabel as DisturbLabel
from .disturb.losses import generalized_cross_entropy as generalized_cross_entropy
from .disturb.losses import generalized_log_loss as generalized_log_loss
from .disturb.values import DisturbError as DisturbError
from .disturb.values import DisturbValue as DisturbValue
from .estimator.regressor import RobustRegressor as RobustRegressor
from .likelihood.distribution import GeneralizedGaussian as GeneralizedGaussian
from .likelihood.loss import GeneralizedGaussianNLLLoss as GeneralizedGaussianNLLLoss
from .likelihood.loss import generalized_gaussian_nll_loss as generalized_gaussian_nll_loss
from .likelihood.mixture import OutlierMixture as OutlierMixture
from .networks.head import GeneralizedGaussianHead as GeneralizedGaussianHead
from .networks.regression import MLP as MLP
from .networks.regression import GaussianNet as GaussianNet
from .networks.regression import GeneralizedGaussianNet as GeneralizedGaussianNet
from .networks.vision import LeNet as LeNet
from .networks.vision import ResNet18 as ResNet18
from .training.trainer import Member as Member
from .training.trainer import train_stacked as train_stacked

__version__: str
