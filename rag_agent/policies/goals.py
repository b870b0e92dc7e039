"""What a policy may be playing for. A goal lasts for many decisions."""

from enum import StrEnum


class Goal(StrEnum):
    GROW = "grow stronger"
    FIND_FOOD = "find food"
    EQUIP = "equip"
    IDENTIFY = "identify"
    MINES = "clear the Mines"
    DESCEND = "descend"
    RECOVER = "retreat and recover"
    SOKOBAN = "solve Sokoban"
    CASTLE = "take the Castle"
    QUEST = "go on the Quest"
    AMULET = "fetch the Amulet"
    WIN = "take the Amulet to its altar"
