"""TLS with the servers that browsers still talk to, and what to say of a certificate that is not trusted."""

import ssl
from functools import lru_cache

from crawler.policy.retries import Fault
from crawler.util.redact import one_line

# Python's own suites come first. Then those that Chromium adds: CBC with SHA-1, and RSA key exchange.
_MODERN = "@SECLEVEL=2:ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES"
_OLD = "kRSA+AESGCM:kRSA+AES:!AESCCM:!aNULL:!aDSS"
_OP_LEGACY_SERVER_CONNECT = 0x4
"""Accepts a server without RFC 5746. Python names it from 3.12."""
UNKNOWN_ISSUER = (20, 21)
"""OpenSSL's codes for a chain that leads to no certificate that we have."""


@lru_cache(maxsize=64)
def context(verify: bool, certificates: str | None = None, dhe: bool = True) -> ssl.SSLContext:
    """`certificates` are known besides the system's: a root is trusted, and an intermediate fills a gap."""
    made = ssl.create_default_context() if verify else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if not verify:
        made.check_hostname, made.verify_mode = False, ssl.CERT_NONE
    # From Python 3.13 the default is stricter than browsers are about a certificate's form.
    made.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if certificates:
        made.load_verify_locations(cadata=certificates)
        made.verify_flags &= ~ssl.VERIFY_X509_PARTIAL_CHAIN
    made.set_ciphers(f"{_MODERN}:DHE+AES:{_OLD}" if dhe else f"{_MODERN}:{_OLD}")
    made.options |= _OP_LEGACY_SERVER_CONNECT
    made.set_alpn_protocols(["http/1.1"])
    return made


def untrusted(error: ssl.SSLCertVerificationError, certificate: bytes | None) -> Fault:
    """`certificate` is the server's own, where its issuer is what is unknown."""
    if not certificate or not (issuer := _issuer(certificate)):
        why = error.verify_message
        return Fault(
            "certificate", f"its certificate is not trusted: {why} (verify_certificates=false accepts it)"
        )
    return Fault(
        "certificate",
        f"its certificate is not trusted: the intermediate {issuer} was not sent, or has an unknown root. "
        "Name that file in the site's ca_certificates (verify_certificates=false accepts any)",
    )


def _issuer(certificate: bytes) -> str | None:
    from cryptography import x509

    try:
        parsed = x509.load_der_x509_certificate(certificate)
        names = parsed.issuer.get_attributes_for_oid(x509.NameOID.COMMON_NAME)
        name = str(names[0].value) if names else parsed.issuer.rfc4514_string()
        places = [
            f" ({one_line(str(access.access_location.value), 100)})"
            for extension in parsed.extensions
            if isinstance(extension.value, x509.AuthorityInformationAccess)
            for access in extension.value
            if access.access_method == x509.OID_CA_ISSUERS
        ]
    except (ValueError, x509.InvalidVersion, x509.DuplicateExtension, x509.UnsupportedGeneralNameType):
        return None
    return f"'{one_line(name, 80)}'{''.join(places[:1])}"
