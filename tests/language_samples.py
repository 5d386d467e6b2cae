"""Model-written sentences, which no speaker has checked."""

import random

UPPER_SORBIAN = [
    "Wčera wječor smy so z přećelemi w měsće zetkali a dołho wo šuli rěčeli.",
    "Naša wowka bydli w małej wsy blisko Budyšina a ma wulku zahrodu z kwětkami.",
    "Dźěći su so jara wjeselili, dokelž je so w nocy prěni sněh na łuki lehnył.",
    "Přichodny tydźeń budźe w kulturnym domje koncert, na kotryž su wšitcy wutrobnje přeprošeni.",
]
GERMAN = [
    "Am Wochenende fahren wir mit den Kindern an den See, wenn das Wetter schön bleibt.",
    "Die Gemeinde hat beschlossen, die alte Brücke im nächsten Sommer gründlich zu erneuern.",
    "Viele Besucher kommen jedes Jahr, um die bunten Trachten und die Reiter zu sehen.",
    "Der Eintritt ist frei, aber über eine kleine Spende würden wir uns sehr freuen.",
    "Nach dem Konzert gibt es Kaffee und Kuchen im Saal neben der Kirche.",
]
SENTENCES = {
    "hsb_Latn": UPPER_SORBIAN[0],
    "dsb_Latn": "Cora wjacor smy se z pśijaśelami w měsće zmakali a dłujko wó šuli powědali.",
    "deu_Latn": GERMAN[0],
    "eng_Latn": "The council has decided to repair the old bridge next summer.",
    "pol_Latn": "Wczoraj wieczorem spotkaliśmy się z przyjaciółmi w mieście i długo rozmawialiśmy.",
    "yor_Latn": "Àwọn ọmọdé ń lọ sí ilé ìwé ní òwúrọ̀ pẹ̀lú àwọn òbí wọn.",
    "swh_Latn": "Watoto wanakwenda shuleni kila asubuhi pamoja na wazazi wao.",
    "vie_Latn": "Hôm nay trời rất đẹp nên chúng tôi đi dạo trong công viên.",
    "rus_Cyrl": "Вчера вечером мы встретились с друзьями и долго говорили о школе.",
    "chv_Cyrl": "Ачасем кашни ир шкула каяҫҫӗ, вӗсем чӑваш чӗлхине вӗренеҫҫӗ.",
    "amh_Ethi": "ልጆቹ በየቀኑ ጠዋት ወደ ትምህርት ቤት ይሄዳሉ።",
    "tha_Thai": "เด็กๆ ไปโรงเรียนทุกเช้าพร้อมกับพ่อแม่",
    "cmn_Hani": "孩子们每天早上都和父母一起去学校。",
    "jpn_Jpan": "子どもたちは毎朝、両親と一緒に学校へ行きます。",
    "kor_Hang": "아이들은 매일 아침 부모님과 함께 학교에 갑니다.",
    "arb_Arab": "يذهب الأطفال إلى المدرسة كل صباح مع آبائهم.",
}


def invented_lines(count, seed):
    """Sentences of an invented language, with a vocabulary of skewed frequencies."""
    rng = random.Random(0)
    syllables = [
        onset + vowel for onset in ("zv", "k", "thr", "m", "gl", "n", "sk", "r") for vowel in ("aa", "u", "ei", "o")
    ]
    words = ["".join(rng.choices(syllables, k=1 + (rank > 9) + (rank > 200))) for rank in range(1500)]
    rng.seed(seed)
    weights = [1 / rank for rank in range(1, 1501)]
    return [" ".join(rng.choices(words, weights, k=12)).capitalize() + "." for _ in range(count)]


# Handrij Zejler's "Rjana Łužica" (1827).
SORBIAN_VERSE = [
    "Rjana Łužica,", "sprawna přećelna,", "mojich serbskich wótcow kraj,", "mojich zbóžnych sonow raj,",
    "swjate su mi twoje hona!", "Časo přichodny,", "zakćěj radostny!", "Ow, zo bychu z twojeho",
    "klina wušli mužojo,", "hódni wěčnoh wopomnjeća!",
]  # fmt: skip
