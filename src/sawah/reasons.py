"""Why a photo must be retaken or could not be read, in each language."""

from dataclasses import replace

from sawah.diagnosis import Diagnosis

RETAKE_REASONS = {
    "too_small": "too small: send the full-size photo",
    "too_dark": "too dark: take it in more light",
    "blown_out": "too bright, blown out: shade the plant from direct sun",
    "blank": "blank: point the camera at the plant or insect",
    "blurred": "blurred: hold still, a little further away",
}

INDONESIAN = {
    "too_small": "terlalu kecil: kirim foto ukuran penuh",
    "too_dark": "terlalu gelap: foto di tempat yang lebih terang",
    "blown_out": "terlalu terang: naungi tanaman dari sinar matahari langsung",
    "blank": "kosong: arahkan kamera ke tanaman atau serangga",
    "blurred": "buram: tahan kamera agar diam, dan mundur sedikit",
    "empty": "berkasnya kosong",
    "unreadable": "berkas tidak ditemukan atau tidak dapat dibuka",
    "not_a_photo": "bukan foto, atau bagian awal berkasnya rusak",
    "damaged": "berkasnya rusak atau terpotong",
    "too_many_bytes": "terlalu besar: batasnya 100 MB",
    "too_many_pixels": "terlalu besar: batasnya 250 MP untuk JPEG dan 64 MP untuk format lain",
}


def in_language(diagnosis: Diagnosis, language: str) -> Diagnosis:
    """The diagnosis with its reasons in `language`, "en" or "id"."""
    if language == "en":
        return diagnosis
    return replace(
        diagnosis,
        reason=diagnosis.reason_code and INDONESIAN[diagnosis.reason_code],
        skipped=[replace(photo, reason=INDONESIAN[photo.reason_code]) for photo in diagnosis.skipped],
    )
