"""Words out of text, Chinese or Western. Dictionaries load on first use, and never for Western text."""

from crawler.text.analyser import Analyser
from crawler.text.folding import fold
from crawler.text.segmenting import words
from crawler.text.stop_words import is_stop_word

__all__ = ["Analyser", "fold", "is_stop_word", "words"]
