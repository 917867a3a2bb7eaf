"""What the classifier sees of a form: its shape, and the cues and words in each of its parts."""

from collections import Counter
from itertools import islice

from crawler.html.forms.cues import cues_in, plain
from crawler.html.forms.form import SUBMITS, TYPED, Control, Form
from crawler.html.nodes import text_of
from crawler.html.page import Element

_MOST_CONTROLS = 60
_CHOICES = ("select", "checkbox", "radio")
_ZONES_WITH_WORDS = ("action", "form", "field", "label", "button", "hidden", "choice")


def zones_of(form: Form, element: Element) -> dict[str, str]:
    """The form's texts, by where they stand."""
    controls = [c for c in form.controls if c.kind != "hidden"][:_MOST_CONTROLS]
    typed = [c for c in form.typed if c.kind != "password"][:_MOST_CONTROLS]
    buttons = [c for c in controls if c.kind in SUBMITS or c.kind == "button"]
    choices = [c for c in controls if c.kind in _CHOICES]
    hidden = [c for c in form.controls if c.kind == "hidden"][:_MOST_CONTROLS]
    action = element.get("action", "")[:300]
    around = islice(element.iterancestors(), 3)
    links = islice(element.iter("a"), 10)
    return {
        "action": action.split("/", 3)[-1] if "//" in action[:8] else action,
        "host": action.split("/", 3)[2] if "//" in action[:8] else "",
        "form": _attributes(element, "id", "name", "class", "role", "aria-label", "onsubmit"),
        "around": " ".join(_attributes(node, "id", "class", "role") for node in around),
        "heading": _heading(element),
        "field": " , ".join(c.name[-60:] for c in typed),
        "hint": " ".join(c.hint for c in typed),
        "label": " ".join(f"{c.label} {c.value[:60]}" for c in typed),
        "button": " ".join(c.label for c in buttons),
        "button_name": " ".join(f"{c.name[-60:]} {c.hint}" for c in buttons),
        "choice": " ".join(f"{c.name[-60:]} {c.label}" for c in choices),
        "option": " ".join(text for c in choices[:10] for _, text in c.options[:2]),
        "hidden": " ".join(f"{c.name[-60:]} {c.value if len(c.value) < 25 else ''}" for c in hidden),
        "links": " ".join(f"{text_of(link, 40, ' ')} {link.get('class', '')[:60]}" for link in links),
        "text": text_of(element, 400, " "),
    }


def _attributes(element: Element, *names: str) -> str:
    return " ".join(element.get(name, "")[:100] for name in names)


def _heading(element: Element) -> str:
    for node in (element, *islice(element.iterancestors(), 2)):
        for before in islice(node.itersiblings(preceding=True), 2):
            if before.tag not in ("script", "style", "form") and (text := text_of(before, 100, " ")):
                return text if len(text) < 80 else ""
    return ""


def features_of(form: Form, zones: dict[str, str]) -> set[str]:
    features = _shape(form)
    found: Counter[str] = Counter()
    for zone, text in zones.items():
        cues = cues_in(text)
        features |= {f"{zone}:{cue}" for cue in cues}
        if zone not in ("text", "links", "around", "heading", "hidden"):
            found.update(cues)
        if zone in _ZONES_WITH_WORDS:
            features |= {f"{zone}={word}" for word in plain(text).split()[:60] if not word.isdigit()}
    features |= {f"any:{cue}" for cue in found} | {f"twice:{cue}" for cue, n in found.items() if n > 1}
    typed = form.typed
    passwords = min(sum(c.kind == "password" for c in typed), 2)
    shape = f"{min(len(typed) - passwords, 3)}+{passwords}"
    features |= {f"shape:{shape}", f"shape:{shape}:{form.method}"}
    features |= {f"shape:{shape}:{cue}" for cue in found}
    if typed:
        roles = [cues_of(control) for control in typed[:_MOST_CONTROLS]]
        features |= {f"all_fields:{cue}" for cue in set.intersection(*roles)}
        if not any(role & {"email", "password", "person", "user"} for role in roles):
            features.add("shape:impersonal")
    return features


def cues_of(control: Control) -> set[str]:
    """What a field's own name, label and type say."""
    said = control.value[:60] if control.kind != "password" else ""
    return cues_in(
        f"{control.name[-60:]} {control.hint} {control.label} {said} {control.kind.replace('text', '')}"
    )


def _shape(form: Form) -> set[str]:
    kinds = Counter(c.kind for c in form.controls if not c.unseen)
    features = {f"method:{form.method}", f"enctype:{form.enctype}"}
    for kind, count in kinds.items():
        features |= {f"kind:{kind}>={least}" for least in (1, 2, 4) if count >= least}
    if not any(c.name for c in form.controls if c.kind in TYPED or c.kind in _CHOICES):
        features.add("kind:nothing_named")
    if not form.typed:
        features.add(f"kind:only_{'_'.join(kind for kind in _CHOICES if kind in kinds)}")
    if not any(kind in kinds for kind in ("submit", "image", "button")):
        features.add("kind:no_button")
    return features
