import pytest

from longtail import llm
from longtail.errors import UsageError, WorkLeft
from longtail.llm import Llm
from longtail.settings.llm import KEY_VARIABLE, LlmSettings
from tests.llm_server import llm_server

KEY = "sk-not-a-real-key"


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(llm, "RETRY", llm.RETRY.new(backoff_factor=0, backoff_jitter=0))
    monkeypatch.setenv(KEY_VARIABLE, f"{KEY}\n")


def client(server, cache, **settings):
    return Llm(LlmSettings(**server.settings | settings), str(cache))


def test_answers_come_in_order_and_are_asked_once(tmp_path):
    prompts = [f"słowo {number}" for number in range(20)]
    with llm_server(lambda _, prompt: prompt.upper()) as server:
        for _ in range(2):
            assert list(client(server, tmp_path).ask_each("Shout.", prompts, 9)) == [p.upper() for p in prompts]
        assert len(server.seen) == 20
        client(server, tmp_path, llm_model="other").ask("Shout.", prompts[0], 9)
    assert server.seen[-1]["model"] == "other"
    assert server.seen[0]["path"] == "/v1/chat/completions"


def test_throttling_is_waited_out(tmp_path):
    answers = iter([(429, ""), (503, ""), "at last"])
    with llm_server(lambda *_: next(answers)) as server:
        assert client(server, tmp_path).ask("", "", 9) == "at last"


def test_a_rerun_asks_only_what_is_left(tmp_path):
    with llm_server(lambda _, prompt: (500, "down") if prompt == "c" else prompt) as server:
        with pytest.raises(WorkLeft, match="500 'down' after 8 retries"):
            list(client(server, tmp_path).ask_each("", "abc", 9))
        server.answer, server.seen = lambda _, prompt: prompt, []
        assert list(client(server, tmp_path).ask_each("", "abc", 9)) == ["a", "b", "c"]
    assert len(server.seen) == 1


def test_a_stopped_server_leaves_work(tmp_path):
    with llm_server(lambda *_: "") as server:
        pass
    with pytest.raises(WorkLeft, match="No answer"):
        client(server, tmp_path).ask("", "", 9)


def test_the_key_goes_to_the_server_and_nowhere_else(tmp_path, caplog):
    caplog.set_level("DEBUG")
    with llm_server(lambda *_: "yes") as server:
        client(server, tmp_path).ask("", "", 9)
    assert server.seen[0]["authorization"] == f"Bearer {KEY}"
    assert [path.read_text() for path in tmp_path.rglob("*.*")] == ["yes"]
    assert KEY not in caplog.text
    assert LlmSettings(**server.settings).model_dump() == {"llm_model": "tiny"}


def test_another_services_key_is_not_sent(tmp_path, monkeypatch):
    monkeypatch.delenv(KEY_VARIABLE)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with llm_server(lambda *_: "yes") as server:
        client(server, tmp_path).ask("", "", 9)
    assert server.seen[0]["authorization"] is None


@pytest.mark.parametrize(
    ("status", "mend"), [(401, KEY_VARIABLE), (404, "--llm-model"), (307, "--llm-url"), (200, "no chat completion")]
)
def test_a_refusal_is_final_and_hides_the_key(tmp_path, status, mend):
    with llm_server(lambda *_: (status, f"bad {KEY}")) as server, pytest.raises(UsageError, match=mend) as error:
        client(server, tmp_path).ask("", "", 9)
    assert KEY not in str(error.value)
    assert len(server.seen) == 1


@pytest.mark.parametrize("url", [f"http://me:{KEY}@localhost/v1", f"http://localhost/v1?key={KEY}", KEY, None])
def test_a_bad_url_is_refused_unquoted(tmp_path, url):
    with pytest.raises(UsageError, match=r"llm.url") as error:
        Llm(LlmSettings(llm_url=url, llm_model="tiny"), str(tmp_path))
    assert KEY not in str(error.value)
