"""The lessons, in the order in which they are taught."""

from dashboard.lessons.classifier import Classifier
from dashboard.lessons.equivariance import Equivariance
from dashboard.lessons.field import Field
from dashboard.lessons.lesson import Lesson
from dashboard.lessons.network import NetworkLesson
from dashboard.lessons.pooling import Pooling

_IN_ORDER: list[type[Lesson]] = [Equivariance, Pooling, Field, NetworkLesson, Classifier]
LESSONS = {lesson.slug: lesson for lesson in _IN_ORDER}
DEFAULT_LESSON = _IN_ORDER[0].slug
