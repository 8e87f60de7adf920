"""The lessons, in the order in which they are taught. Each has its article in `articles/`."""

from dashboard.lessons.classifier import Classifier
from dashboard.lessons.convolution import Convolution
from dashboard.lessons.depth import Depth
from dashboard.lessons.equivariance import Equivariance
from dashboard.lessons.field import Field
from dashboard.lessons.lesson import Lesson
from dashboard.lessons.network import NetworkLesson
from dashboard.lessons.pooling import Pooling

_IN_ORDER: list[type[Lesson]] = [Convolution, Equivariance, Pooling, Field, Depth, NetworkLesson, Classifier]
LESSONS = {lesson.slug: lesson for lesson in _IN_ORDER}
DEFAULT_LESSON = Equivariance.slug
"""What a link means if it names none."""
