"""The `longtail` command as a script, which is what spark-submit takes."""

from longtail.cli import main

main()
