"""From the votes on a round's items to labelled examples."""

from collections.abc import Iterator

from longtail.annotation.forms import DOCUMENT_TAGS, Form
from longtail.annotation.labels import decide
from longtail.annotation.review import read_decisions, review_rows, reviewed
from longtail.annotation.rounds import Item
from longtail.annotation.splits import Example
from longtail.annotation.testset import clean_lines
from longtail.annotation.votes import Votes
from longtail.dataset.splits import site_of
from longtail.storage import files
from longtail.storage.sheets import write_sheet


def language_examples(
    votes: Votes, items: dict[str, Item], for_testing: set[str], method: str, review: str
) -> tuple[list[Example], int]:
    lines, verdicts = clean_lines(votes, list(items)), decide(votes, method)
    decisions = read_decisions(review) if files.exists(review) else {}
    examples = []
    for line in reviewed(lines, decisions):
        item = items[line.item]
        tags = [tag for tag in DOCUMENT_TAGS if (found := verdicts.get(tag, {}).get(item.id)) and found.label == "1"]
        row = {"text": line.text, "label": line.label, "url": item.url, "votes": line.agreeing, "document_tags": tags}
        row["model_labelled"] = not line.by_people
        examples.append(Example(row, line.label, site_of(item.url, item.id), line.by_people and item.id in for_testing))
    write_sheet(review, review_rows(lines, votes, decisions), ["id", "decision"], "utf-8-sig")  # for Excel
    return examples, sum(line.held and line.id not in decisions for line in lines)


def labelled_examples(
    votes: Votes, items: dict[str, Item], for_testing: set[str], method: str, form: Form
) -> Iterator[Example]:
    verdicts = decide(votes, method)
    for item in items.values():
        found = {question: verdicts.get(question, {}).get(item.id) for question in form.choices()}
        labels = {question: verdict.label for question, verdict in found.items() if verdict and not verdict.tie}
        if len(labels) == len(found):
            by_people = all(verdicts[question][item.id].by_people for question in labels)
            context = {"before": item.before, "after": item.after} if form.task == "quality" else {}
            row = item.shown | context | labels
            yield Example(
                row, votes.projects[item.id], site_of(item.url, item.id), by_people and item.id in for_testing
            )
