MILLILITRES = {
    "teaspoon": 5,
    "tablespoon": 15,
}


def millilitres(amount, measure):
    return amount * MILLILITRES[measure]
