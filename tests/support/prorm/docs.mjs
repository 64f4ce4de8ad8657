// The 30 public tools and the 23 prompts.

const SIGNATURES = `
  search(query limit?) ask(question) vector_search(query topK? minScore?) pages(filter?) page(slug)
  dialects() operators(filter?) decorators(filter? group?) datatypes(filter?) validators(filter?) hooks()
  errors(code?) cli(filter? group? detail?) stores(filter?) diagrams() vocabulary(name?) version()
  changelog(version?) upgrade_notes(from) secure_methods()
  write_model(model fields track?) write_model_styles(model fields) write_connection(dialect url?)
  write_association(kind source target) write_query(model where? order?) write_migration(name operation table)
  write_seeder(name table environments?) write_transaction(isolation? retry?) write_docker_compose(dialect)
  review(code)`;

export const DOCS_TOOLS = [...SIGNATURES.matchAll(/(\w+)\((.*?)\)/g)].map(([, name, list]) => {
  const takes = list.split(" ").filter(Boolean);
  return {
    name: `prorm_${name}`,
    description: `The documentation's ${name}.`,
    inputSchema: {
      type: "object",
      properties: Object.fromEntries(takes.map((one) => [one.replace("?", ""), {}])),
      required: takes.filter((one) => !one.endsWith("?")),
    },
  };
});

const SUBJECTS = `
  structure_typescript structure_javascript structure_decorators upgrade passwords security validation associations
  querying migrations seeders transactions hooks indexes logging docker testing performance nosql diagrams cli
  compliance porting`;

export const PROMPTS = SUBJECTS.match(/\w+/g).map((subject) => ({
  name: `prorm_${subject}`,
  description: `Guidance on ${subject}.`,
  arguments: subject === "upgrade" ? [{ name: "from", description: "The version you are on.", required: true }] : [],
}));

/** What a public tool or a prompt says: enough to show that the request arrived whole. */
export const docsAnswer = (name, args = {}) => `${name} on ${JSON.stringify(args)}`;
