from PySide6.QtWidgets import QApplication


def test_an_a_b_table_is_answered_in_two_clicks(app, qtbot):
    app.click("Compare groups…")
    for key in "120\t2400\tNew page\t156\t2380":
        qtbot.keyClick(QApplication.focusWidget() or app.dialog.focusWidget(), key)
    app.click("Compare")
    assert "6.6% where “Group” is “New page” and 5.0% where it is “A”" in app.notices
    assert app.rows("Groups")["New page"]["Ratio (95% CI)"] == "1.31 (1.04 to 1.65)"


def test_a_star_leads_to_subgroups_and_a_sensitivity_analysis(births):
    births.menu("How smoke enters the model", "Make it the main predictor")
    assert births.rows("Main predictor")["Smoked, crude"]["Events/N"] == "30/74 (40.5%)"
    births.tab("Effects", "Subgroups")
    births.tick_in_menu("Divide by", "race")
    assert "no clear evidence that the association with “Smoked”" in births.notices
    births.tab("Data", "Table 1")
    assert births.rows("Table 1")["Hypertension, n (%)"]["Smoked: Yes (n = 74)"] == "5 (6.8%)"
    births.tab("Compare")
    births.click("Keep this model")
    births.tab("Data", "Rows")
    births.click("Filter rows…")
    births.pick("Column", "age")
    births.type("Value", "21")
    births.click("Filter")
    births.tab("Compare")
    assert births.rows("Models side by side")["Rows used"] == {"Model 1": "189", "Current model": "120"}
    births.tab("Sensitivity")
    assert [each.label for each in births.page("Sensitivity").blocks.plots[0].figure.effects] == [
        "Model 1 (n = 189)",
        "Current model (n = 120)",
    ]
