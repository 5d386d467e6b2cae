"""The report: `measure` surveys rows, `survey` adds surveys up, `findings` reads them, and `page` shows them."""
