"""A self-signed certificate, since browsers allow the camera only on pages served by HTTPS."""

import ipaddress
import os
import ssl
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from referee.record.files import replacing
from referee.web.addresses import lan_addresses

FILE = "phone-certificate.pem"
VALID = timedelta(days=365)  # browsers refuse much longer ones outright
SPARE = timedelta(days=7)  # at both ends, for a phone whose clock is wrong
OWNER_ONLY = 0o600


def certificate_in(folder: Path) -> Path:
    """One file with the key and the certificate. It is kept, so that a phone need not warn at every game."""
    path = folder / FILE
    if not _is_usable(path):
        with replacing(path) as draft:
            descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0), OWNER_ONLY)
            with os.fdopen(descriptor, "wb") as file:
                file.write(self_signed(datetime.now(UTC)))
    return path


def self_signed(now: datetime) -> bytes:
    """It can sign nothing else, so a phone that accepts it trusts this page and no other."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "Moose Referee")])
    addresses = [x509.IPAddress(ipaddress.ip_address(each)) for each in ("127.0.0.1", *lan_addresses())]
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - SPARE)
        .not_valid_after(now + VALID)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost"), *addresses]), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return private + certificate.public_bytes(pem)


def _is_usable(path: Path) -> bool:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(path)
        certificate = x509.load_pem_x509_certificate(path.read_bytes())
    except (OSError, ValueError):
        return False
    return certificate.not_valid_before_utc < datetime.now(UTC) < certificate.not_valid_after_utc - SPARE
