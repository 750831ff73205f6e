"""From an archive to a plot of suspicion in its first game: `python plot_suspicion.py ARCHIVE OUT.png`."""

import sys

import matplotlib.pyplot as plt

from tellstream.app.notebook import predict

table = predict(sys.argv[1], kind="werewolf")
rows = [row for row in table.select(["game", "n", "suspicion"]).to_pylist(maps_as_pydicts="strict") if row["suspicion"]]
rows = [row for row in rows if row["game"] == rows[0]["game"]]

plt.rcParams["text.parse_math"] = False  # A name may hold a dollar sign.
for player in dict.fromkeys(player for row in rows for player in row["suspicion"]):
    plt.plot([row["n"] for row in rows], [row["suspicion"].get(player) for row in rows], label=player)
plt.gca().set(title=rows[0]["game"], xlabel="event", ylabel="chance of being a wolf", ylim=(0, 1))
plt.legend()
plt.savefig(sys.argv[2])
