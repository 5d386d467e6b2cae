from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import HashingVectorizer

from longtail.training.classifiers import grams

texts = st.text("aAΣİ \n\xa0\0é語😀", max_size=14) | st.text(max_size=30)


@given(st.lists(texts, min_size=1, max_size=4))
def test_the_counts_are_scikit_learns(texts):
    peer = HashingVectorizer(analyzer="char_wb", ngram_range=(1, 5), n_features=2**22, norm=None, alternate_sign=False)
    assert (grams.count_grams(texts) != peer.transform(texts)).nnz == 0
