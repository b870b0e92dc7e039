"""The scenarios by name."""

from rag_agent.scenarios import equipment, monsters
from rag_agent.scenarios.trial import Family, Scenario

SCENARIOS: dict[str, Scenario] = {
    "eat": Scenario(monsters.eat, Family.PAGE, "Eat a corpse, unless it is harmful."),
    "touch": Scenario(monsters.touch, Family.PAGE, "Kill in melee, unless striking it hurts."),
    "armor": Scenario(equipment.armor, Family.PAGE, "Change armor, if the other protects better."),
    "weapon": Scenario(equipment.weapon, Family.PAGE, "Change weapon, if the other hits harder."),
}
