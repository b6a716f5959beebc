"""A Streamlit application for expenses. It keeps what it is given in expenses.db, in the working folder."""

import sqlite3

import pandas as pd
import streamlit as st

TEAMS = ["Sales", "Support", "Design", "Finance"]
EXPENSES = pd.DataFrame({"id": n, "team": TEAMS[n % 4], "amount": n * 10} for n in range(1, 101))


def store(table, rows):
    with sqlite3.connect("expenses.db", timeout=30) as db:
        pd.DataFrame(rows).to_sql(table, db, if_exists="append", index=False)
    st.success(f"Saved to {table}")


def report():
    teams = st.multiselect("Teams", TEAMS)
    least = st.slider("Smallest amount", 0, 1000, step=50)
    shown = EXPENSES[EXPENSES.team.isin(teams or TEAMS) & (EXPENSES.amount >= least)]
    st.write(f"{len(shown)} expenses")
    st.dataframe(shown, hide_index=True)
    st.download_button("Export", shown.to_csv(index=False), "report.csv")


def claim():
    with st.form("claim"):
        row = {
            "purpose": st.text_input("Purpose"),
            "team": st.selectbox("Team", TEAMS),
            "amount": st.number_input("Amount", min_value=0.0),
            "paid_by": st.radio("Paid by", ["Card", "Cash"]),
            "receipt": st.checkbox("I have the receipt"),
        }
        if st.form_submit_button("File the claim"):
            store("claims", [row])


def statement():
    file = st.file_uploader("Bank statement", type="csv")
    if file and st.button("Import the rows"):
        store("payments", pd.read_csv(file))


st.navigation([st.Page(report), st.Page(claim), st.Page(statement)]).run()
