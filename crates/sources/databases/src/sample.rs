//! The sample shop: made-up customers, products and orders, the same on every computer.

use fastrand::Rng;
use jiff::ToSpan;
use jiff::civil::date;
use rusqlite::{Connection, params};

const SEED: u64 = 2026;
const CUSTOMERS: u32 = 400;
const ORDERS: u32 = 1500;

const TABLES: &str = "
CREATE TABLE customers (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    email TEXT UNIQUE,
    city TEXT,
    country TEXT,
    joined_on TEXT NOT NULL DEFAULT CURRENT_DATE
);
CREATE TABLE products (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    category TEXT,
    price REAL NOT NULL DEFAULT 0,
    in_stock INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE orders (
    id INTEGER PRIMARY KEY,
    status TEXT NOT NULL DEFAULT 'new',
    total REAL NOT NULL DEFAULT 0,
    placed_on TEXT NOT NULL DEFAULT CURRENT_DATE,
    customer_id INTEGER REFERENCES customers (id)
);
CREATE TABLE order_items (
    id INTEGER PRIMARY KEY,
    order_id INTEGER NOT NULL REFERENCES orders (id) ON DELETE CASCADE,
    product_id INTEGER NOT NULL REFERENCES products (id),
    quantity INTEGER NOT NULL DEFAULT 1,
    unit_price REAL NOT NULL
);
CREATE INDEX orders_by_customer ON orders (customer_id);
CREATE INDEX items_by_order ON order_items (order_id);
CREATE INDEX items_by_product ON order_items (product_id);";

const GIVEN_NAMES: &str = "Ada Amir Bea Carlos Chloe Dara Elif Emma Farid Greta Hana Ivan Jonas Kofi Lena Luca Maya \
    Mei Nadia Noah Omar Priya Rosa Sam Sofia Tomas Uma Victor Yara Zoe";
const FAMILY_NAMES: &str = "Abara Becker Costa Dubois Evans Fischer Garcia Haddad Ito Jensen Kaya Larsen Moreau Novak \
    Okafor Patel Quinn Rossi Silva Tanaka Usman Varga Walsh Young";
const PLACES: &[(&str, &str)] = &[
    ("London", "United Kingdom"),
    ("Leeds", "United Kingdom"),
    ("Dublin", "Ireland"),
    ("Lyon", "France"),
    ("Paris", "France"),
    ("Berlin", "Germany"),
    ("München", "Germany"),
    ("Málaga", "Spain"),
    ("Porto", "Portugal"),
    ("Kraków", "Poland"),
    ("Toronto", "Canada"),
    ("Chicago", "United States"),
];
/// Name, category and price in cents. Each comes in every colour.
const GOODS: &[(&str, &str, u32)] = &[
    ("mug", "Kitchen", 1250),
    ("teapot", "Kitchen", 3400),
    ("serving bowl", "Kitchen", 2800),
    ("apron", "Kitchen", 2200),
    ("wool blanket", "Home", 7900),
    ("cushion", "Home", 2650),
    ("candle", "Home", 1490),
    ("table lamp", "Home", 6400),
    ("notebook", "Stationery", 950),
    ("fountain pen", "Stationery", 3850),
    ("plant pot", "Garden", 1600),
    ("watering can", "Garden", 2490),
];
const COLOURS: &[&str] = &["Slate", "Sage", "Ochre", "Ivory", "Navy"];

pub(crate) fn fill(connection: &Connection) -> rusqlite::Result<()> {
    let mut random = Rng::with_seed(SEED);
    connection.execute_batch(TABLES)?;
    add_customers(connection, &mut random)?;
    let prices = add_products(connection, &mut random)?;
    add_orders(connection, &mut random, &prices)
}

/// Through `u32`, so that the choice does not depend on the size of a pointer.
fn pick<T: Copy + Default>(random: &mut Rng, items: &[T]) -> T {
    items.get(random.u32(..items.len() as u32) as usize).copied().unwrap_or_default()
}

fn day(year: i16, days_in: u32) -> String {
    date(year, 1, 1).saturating_add(i64::from(days_in).days()).to_string()
}

fn money(cents: u32) -> f64 {
    f64::from(cents) / 100.0
}

fn add_customers(connection: &Connection, random: &mut Rng) -> rusqlite::Result<()> {
    let mut insert = connection.prepare("INSERT INTO customers VALUES (?, ?, ?, ?, ?, ?)")?;
    let [given_names, family_names] = [GIVEN_NAMES, FAMILY_NAMES].map(|names| names.split(' ').collect::<Vec<_>>());
    (1..=CUSTOMERS).try_for_each(|id| {
        let (given, family) = (pick(random, &given_names), pick(random, &family_names));
        let email = format!("{given}.{family}{id}@example.com").to_lowercase();
        let (city, country) = pick(random, PLACES);
        insert
            .execute(params![id, format!("{given} {family}"), email, city, country, day(2025, id * 364 / CUSTOMERS)])
            .map(drop)
    })
}

/// Returns each product's id and price.
fn add_products(connection: &Connection, random: &mut Rng) -> rusqlite::Result<Vec<(u32, u32)>> {
    let mut insert = connection.prepare("INSERT INTO products VALUES (?, ?, ?, ?, ?)")?;
    let products = GOODS.iter().flat_map(|goods| COLOURS.iter().map(move |colour| (colour, goods)));
    let add = |(id, (colour, &(name, category, cents))): (u32, (_, &(&str, &str, u32)))| {
        insert.execute(params![id, format!("{colour} {name}"), category, money(cents), random.u32(0..120)])?;
        Ok((id, cents))
    };
    (1..).zip(products).map(add).collect()
}

fn add_orders(connection: &Connection, random: &mut Rng, prices: &[(u32, u32)]) -> rusqlite::Result<()> {
    let mut order = connection.prepare("INSERT INTO orders VALUES (?, ?, ?, ?, ?)")?;
    let mut item = connection.prepare("INSERT INTO order_items VALUES (NULL, ?, ?, ?, ?)")?;
    for id in 1..=ORDERS {
        let items: Vec<_> =
            (0..random.u32(1..=3)).map(|_| (pick(random, prices), pick(random, &[1, 1, 1, 2, 2, 4]))).collect();
        let total = items.iter().map(|((_, cents), quantity)| cents * quantity).sum();
        let status = match (random.u32(0..100), ORDERS - id) {
            (0..3, _) => "cancelled",
            (_, 0..20) => "new",
            (_, 20..70) | (3..15, _) => "paid",
            (15..17, _) => "refunded",
            _ => "shipped",
        };
        order.execute(params![id, status, money(total), day(2026, id * 364 / ORDERS), random.u32(1..=CUSTOMERS)])?;
        for ((product, cents), quantity) in items {
            item.execute(params![id, product, quantity, money(cents)])?;
        }
    }
    Ok(())
}
