import iso639
import pytest
from transformers.models.m2m_100.tokenization_m2m_100 import FAIRSEQ_LANGUAGE_CODES as M2M_CODES
from transformers.models.nllb.tokenization_nllb import FAIRSEQ_LANGUAGE_CODES as NLLB

from longtail.filters.language.equivalents import STANDARD_MEMBER, equivalent_codes, language_tag
from longtail.training.translation.languages import language

M2M = M2M_CODES["m2m100"]
MADLAD = ["zh", "zh_Hant", "zh_Latn", "hi", "hi_Latn", "fil", "no", "nn", "qu", "quy", "chm", "ar"]
MARIAN = ["cmn_Hans", "cmn_Hant", "ara", "hin", "hin_Latn", "pes"]


def pairs(text):
    return [pair.split("=") for pair in text.split()]


@pytest.mark.parametrize(
    ("known", "expected"),
    [
        (NLLB, "zh=zho_Hans Chinese=zho_Hans cmn_Hani=zho_Hans zh-TW=zho_Hant zh-Hant-HK=zho_Hant yue_Hani=yue_Hant"),
        (NLLB, "fa=pes_Arab fas_Arab=pes_Arab prs=prs_Arab et=est_Latn ekk_Latn=est_Latn gn=grn_Latn gug=grn_Latn"),
        (NLLB, "ar=arb_Arab arz=arz_Arab no=nob_Latn ms=zsm_Latn ak=aka_Latn tw=twi_Latn fil=tgl_Latn ku=kmr_Latn"),
        (NLLB, "kng_Latn=kon_Latn sat_Olck=sat_Beng ko-Kore=kor_Hang pt-BR=por_Latn srp_Latn= hsb="),
        (M2M, "swh_Latn=sw arb_Arab=ar nob_Latn=no cmn_Hani=zh nso=ns pbt_Arab=ps arz_Arab= nno_Latn= ckb="),
        (MADLAD, "hi=hi hin_Latn=hi_Latn zho_Hant=zh_Hant cmn_Hani=zh tgl_Latn=fil qu=qu quy=quy mhr_Cyrl=chm"),
        (MARIAN, "zh=cmn_Hans zh-TW=cmn_Hant arb_Arab=ara hi=hin fa=pes"),
    ],
)
def test_each_model_gets_its_own_code(known, expected):
    assert [[typed, "".join(language(typed).among(known))] for typed, _ in pairs(expected)] == pairs(expected)


@pytest.mark.parametrize("known", [NLLB, M2M])
def test_every_code_of_a_model_finds_itself(known):
    assert [code for code in known if code != "ns" and language(code).among(known) != [code]] == []


def test_a_macrolanguage_and_its_standard_member_stand_for_each_other():
    for macrolanguage, member in STANDARD_MEMBER.items():
        assert iso639.Language.from_part3(member).macrolanguage in (macrolanguage, None)
        assert member in equivalent_codes(macrolanguage)
        assert macrolanguage in equivalent_codes(member)


def test_tags_have_two_letters_where_they_can():
    expected = pairs("swh_Latn=sw-Latn arb_Arab=ar-Arab arz_Arab=arz-Arab nob_Latn=nb-Latn und_Cyrl=und-Cyrl")
    assert [[label, language_tag(label)] for label, _ in expected] == expected


def test_two_scripts_of_a_language_differ():
    assert language("de").is_same(language("deu_Latn"))
    assert not language("srp_Cyrl").is_same(language("srp_Latn"))


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("eng_Latn", "English"),
        ("sr", "Serbian"),
        ("hin_Deva", "Hindi"),
        ("hin_Latn", "Hindi (Latin script)"),
        ("ko-Kore", "Korean"),
        ("zh-Hans", "Chinese"),
        ("zh-TW", "Traditional Chinese"),
        ("en-Shaw", "English (Shaw script)"),
    ],
)
def test_a_script_is_named_unless_it_goes_without_saying(typed, expected):
    assert language(typed).name_with_script == expected
