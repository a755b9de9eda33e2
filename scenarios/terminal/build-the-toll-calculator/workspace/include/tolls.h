#pragma once

// The full price of a crossing, in cents. Each tariff file defines it.
long price(int axles);

// What is left of a price after the night discount.
long discounted(long cents, int hour);
