"""The declared schema of each published table."""

import pyarrow as pa

FORMAT_VERSION = 1

_ORIGIN = [("url", pa.string()), ("source", pa.string()), ("offset", pa.int64())]

ALTERNATES = pa.list_(pa.struct([("hreflang", pa.string()), ("url", pa.string())]))
LANGUAGE_COLUMNS = pa.schema(
    [
        ("language", pa.string()),
        ("language_score", pa.float32()),
        ("language_shares", pa.list_(pa.struct([("language", pa.string()), ("share", pa.float32())]))),
        (
            "model_opinions",
            pa.list_(
                pa.struct(
                    [("model", pa.string()), ("language", pa.string()), ("score", pa.float32()), ("picked", pa.bool_())]
                )
            ),
        ),
        ("line_languages", pa.list_(pa.list_(pa.string()))),
    ]
)
QUALITY_COLUMNS = pa.schema([("line_quality", pa.list_(pa.float32())), ("line_categories", pa.list_(pa.string()))])
PER_LINE = ("line_languages", *QUALITY_COLUMNS.names)

DOCUMENTS = pa.schema(
    [
        ("id", pa.string()),
        ("parent_id", pa.string()),
        *_ORIGIN,
        ("date", pa.timestamp("us", tz="UTC")),
        ("text", pa.string()),
        ("cluster_size", pa.int64()),
        ("alternates", ALTERNATES),
        ("licence", pa.string()),
        *LANGUAGE_COLUMNS,
        *QUALITY_COLUMNS,
    ]
)
REMOVED = pa.schema(
    [("id", pa.string()), *_ORIGIN, ("language", pa.string()), ("reason", pa.string()), ("duplicate_of", pa.string())]
)
PAIRS = pa.schema(
    [
        ("source_id", pa.string()),
        ("target_id", pa.string()),
        ("source", pa.string()),
        ("target", pa.string()),
        ("score", pa.float32()),
        ("source_url", pa.string()),
        ("target_url", pa.string()),
    ]
)
EXTRACTED = pa.schema(
    [("id", pa.string()), *_ORIGIN, DOCUMENTS.field("date"), ("text", pa.string()), ("reason", pa.string())]
)


def conform(table: pa.Table, schema: pa.Schema, **columns: object) -> pa.Table:
    """A table of `schema`, taking each column from `columns`, else from `table`, else as nulls."""
    present = dict(zip(table.column_names, table.columns, strict=True)) | columns
    return pa.table([present.get(field.name, pa.nulls(len(table), field.type)) for field in schema], schema=schema)
