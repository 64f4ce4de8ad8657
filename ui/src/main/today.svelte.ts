/** Whatever reads this is said afresh once the date has changed. */
export const today: { start: number } = $state({ start: 0 });
