"""The HP-12C's financial mathematics, digit for digit. A problem without a solution raises `DomainError`."""
