"""How likely each language is before any text is read.

These are rough tiers, much flatter than the web's real shares: enough that a big language keeps text
that says little, and not so steep that one sentence in a small language cannot overturn them.
"""

import math

from longtail.filters.language.own.catalogue import Column

_TIERS = {
    0.0: "eng_Latn",
    -1.5: "rus_Cyrl deu_Latn cmn_Hani jpn_Jpan spa_Latn fra_Latn ita_Latn por_Latn pol_Latn nld_Latn arb_Arab",
    -2.5: "tur_Latn ind_Latn vie_Latn ces_Latn fas_Arab kor_Hang ukr_Cyrl swe_Latn hun_Latn ron_Latn ell_Grek"
    " dan_Latn fin_Latn tha_Thai nob_Latn slk_Latn bul_Cyrl heb_Hebr hin_Deva hrv_Latn cat_Latn lit_Latn"
    " slv_Latn srp_Cyrl ekk_Latn lvs_Latn ben_Beng",
    -3.5: "srp_Latn bos_Latn zsm_Latn azj_Latn tam_Taml npi_Deva als_Latn kat_Geor mkd_Cyrl isl_Latn hye_Armn"
    " urd_Arab mar_Deva kaz_Cyrl glg_Latn eus_Latn mal_Mlym tel_Telu bel_Cyrl khk_Cyrl uzn_Latn nno_Latn mya_Mymr"
    " tgl_Latn swh_Latn afr_Latn cym_Latn lat_Latn epo_Latn kir_Cyrl tgk_Cyrl tat_Cyrl gle_Latn som_Latn"
    " amh_Ethi mlt_Latn pbt_Arab ckb_Arab kmr_Latn hau_Latn bod_Tibt uzn_Cyrl",
    -4.5: "zul_Latn xho_Latn yor_Latn ibo_Latn kin_Latn plt_Latn hat_Latn ltz_Latn fao_Latn fry_Latn bre_Latn"
    " oci_Latn gla_Latn ceb_Latn jav_Latn sun_Latn sna_Latn nya_Latn lug_Latn sot_Latn tsn_Latn gaz_Latn mri_Latn"
    " smo_Latn tuk_Latn uig_Arab snd_Arab bak_Cyrl chv_Cyrl sah_Cyrl arz_Arab ary_Arab hsb_Latn dsb_Latn",
}
LOG_PRIORS = {label: prior for prior, labels in _TIERS.items() for label in labels.split()}
ADDED, LOWEST, HIGHEST = -5.0, -7.5, -5.0
FEW_LETTERS = 10_000  # about the Universal Declaration of Human Rights


def log_prior(column: Column) -> float:
    """Below the listed languages, the amount of training text stands in for a language's presence."""
    by_size = min(LOWEST + 0.7 * math.log(max(column.letters / FEW_LETTERS, 1)), HIGHEST)
    return LOG_PRIORS.get(column.label, ADDED if column.added else by_size)
