"""Forms: what each is for, and the request that a browser would make of it. No I/O.

forms = forms_of(page)
forms[0].submit({"q": "tea"})                # Submission(method, url, body, content_type)
find_login(forms).submit(user, password)     # its `.request` is what an Entry carries
"""

from crawler.html.forms.finder import find_forms, forms_of
from crawler.html.forms.form import Control, Form
from crawler.html.forms.login import Login, find_login, login_of
from crawler.html.forms.submission import Submission

__all__ = ["Control", "Form", "Login", "Submission", "find_forms", "find_login", "forms_of", "login_of"]
