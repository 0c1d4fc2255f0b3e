"""The key to a local cluster, which keeps the machine's other accounts from running code on it."""

import os
from datetime import UTC, datetime
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from distributed import Security

from causal_tasks.errors import InputError


def write_key(file: Path) -> None:
    """A new key and its certificate, in one file that only its owner can read.

    Dask's own temporary certificates expire after a year, which a service may outlast.
    """
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=causal")
    certificate = x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=datetime(2000, 1, 1, tzinfo=UTC),
        not_valid_after=datetime(9999, 12, 31, tzinfo=UTC),
    ).sign(key, hashes.SHA256())
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    file.unlink(missing_ok=True)
    file.touch(mode=0o600, exist_ok=False)
    file.write_bytes(secret + certificate.public_bytes(pem))


def security_of(file: Path) -> Security:
    """TLS in which each side must hold the key in `file`."""
    certificates = {f"tls_{role}_cert": str(file) for role in ("client", "scheduler", "worker")}
    keys = {f"tls_{role}_key": str(file) for role in ("client", "scheduler", "worker")}
    return Security(require_encryption=True, tls_ca_file=str(file), **certificates, **keys)


def security_for(address: str) -> Security | None:
    """That of CAUSAL_SCHEDULER_KEY, or None to leave it to Dask's configuration.

    Where CAUSAL_SCHEDULER is set the key is for it alone, since a data set may name another.
    """
    if not address.startswith("tls://"):
        return None
    key = os.environ.get("CAUSAL_SCHEDULER_KEY")
    if key and address == (os.environ.get("CAUSAL_SCHEDULER") or address):
        if not os.access(key, os.R_OK):
            raise InputError(f"Cannot read {key}, which CAUSAL_SCHEDULER_KEY names.")
        return security_of(Path(key))
    return None
