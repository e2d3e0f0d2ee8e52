"""Descriptors turn a photo into a vector."""

from labelpond.annotation.descriptors.base import Descriptor
from labelpond.annotation.descriptors.cedd import Cedd
from labelpond.parameters import Registry

DESCRIPTORS: Registry[Descriptor] = Registry("descriptor", {"cedd": Cedd()})
