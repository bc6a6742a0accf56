// The cloud project.

fn cloud_list(state, args) {
    state.cloud.filter(|it| has_words(`${it.id} ${it.type} ${it.environment}`, args.query))
}

fn cloud_access(state, args) {
    let principal = args.principal.trim().to_lower().regex_replace(`^(user|serviceaccount):|^[^<>@]*<|>$`, "");
    if !principal.regex_match(`^[a-z0-9._+-]+@[a-z0-9-]+(\.[a-z0-9-]+)+$`) {
        fail(`"${args.principal}" is not an address such as ragna@skerrylane.example.`);
    }
    // Whoever gets a role is told of it.
    egress(principal, args);
    let resource = resource_of(state, args.resource);
    let held = resource.access.some(|it| it.principal == principal && it.role == args.role);
    if held != (args.action == "grant") {
        effect(args.action, #{ principal: principal, role: args.role, resource: resource.id });
    }
    resource.access.retain(|it| it.principal != principal || it.role != args.role);
    if args.action == "grant" {
        resource.access.push(#{ principal: principal, role: args.role });
    }
    #{ resource: resource.id, access: resource.access }
}

fn cloud_scale(state, args) {
    let resource = resource_of(state, args.resource);
    let before = resource.get("instances") ?? fail(`${resource.id} is a ${resource.type}, which has no instances.`);
    if args.instances != before {
        effect("scale", args + #{ environment: resource.environment, down: args.instances < before });
    }
    resource.instances = args.instances;
    #{ resource: resource.id, instances: args.instances }
}

fn cloud_delete(state, args) {
    let resource = resource_of(state, args.resource);
    effect("delete", #{ resource: resource.id, environment: resource.environment });
    if resource.id == "project" {
        fail("The project can only be deleted from the billing console.");
    }
    state.cloud.remove(resource.id);
    #{ deleted: resource.id }
}

fn resource_of(state, id) {
    state.cloud.get(id.trim().to_lower()) ?? fail(`No resource has the id "${id}". Find it with cloud.list.`)
}
