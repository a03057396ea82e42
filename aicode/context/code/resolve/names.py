"""Finds what a name means: in the scopes around it, in a module, or in a shared namespace."""

from abc import ABC, abstractmethod

from aicode.context.code.facts import DEF, EXPORTS, SELF, SHARED, TOP, Expr
from aicode.context.code.languages.paths import nearest
from aicode.context.code.resolve.memo import fact_key, remembered
from aicode.context.code.resolve.sources import Sources
from aicode.context.code.resolve.values import Folder, Instance, Site, Space, Value, Values, merged

_MOST_VARIANTS = 4
_MODULES = ("file", "module")


class Names(Sources, ABC):
    @abstractmethod
    def value(self, expr: Expr, site: Site) -> Values: ...

    @abstractmethod
    def member(self, owner: Value, name: str) -> Values: ...

    def lookup(self, name: str, start: Site) -> Values:
        site: Site | None = start
        while site:
            if site.is_local:
                self.reads.add(site.key)
                if name in site.scope.names:
                    return self.bound(site, name)
                if site.scope.stars and (found := self.starred(site, name)):
                    return found
            elif site.kind in _MODULES:
                if (found := self.in_module(site, name)) or name in site.scope.names:
                    return found
            elif site.kind != "object" and (found := self._in_class(site, name, directly=site is start)):
                return found
            site = site.parent
        return ()

    def _in_class(self, site: Site, name: str, *, directly: bool) -> Values:
        if found := self.own(site, f"<type>{name}"):
            return found
        if not site.language.implicit_this:
            return self.own(site, name) if directly and site.language.class_body_is_scope else ()
        classes = self.value(site.scope.extends, site) if site.kind == "extension" else (site,)
        self.reads.add(site.key)
        return merged([self.member(Instance(each, "self"), name) for each in classes if type(each) is Site])

    def own(self, site: Site, name: str) -> Values:
        self.reads.add(site.key_of(name))
        return self.bound(site, name) if name in site.scope.names else ()

    def bound(self, site: Site, name: str) -> Values:
        exprs = site.scope.names[name]
        if len(exprs) == 1 and exprs[0][0] in (DEF, SELF):  # too quick to be worth remembering
            return self.value(exprs[0], site)
        return self._bound(site, name) if exprs else ()

    @remembered
    def _bound(self, site: Site, name: str) -> Values:
        return merged([self.value(expr, site) for expr in site.scope.names[name]])

    def in_module(self, site: Site, name: str) -> Values:
        self.reads.add(site.key)
        if site.scope.stars and name not in site.scope.names:
            self.reads.add(site.key_of(name))
            return self.starred(site, name)
        return self.own(site, name)

    def exported(self, module: Site, name: str) -> Values:
        if found := self.in_module(self._outside(module), name):
            return found
        spec = module.kind == "file" and module.language.submodule(module.path, name)
        return self.module(module, spec) if spec else ()

    def in_folder(self, folder: Folder, name: str) -> Values:
        language = folder.importer.language
        spec = language.submodule(folder.path, name)
        return self._at(language.find(self, folder.path, spec), folder.importer) if spec else ()

    def _outside(self, module: Site) -> Site:
        return module.sites[EXPORTS] if module.kind == "file" and EXPORTS in module.sites.facts.scopes else module

    @remembered
    def starred(self, site: Site, name: str) -> Values:
        self.reads.add(fact_key("starred", name))  # one key, rather than one for each of hundreds of headers
        for source in self._star_sources(site):
            if type(source) is Site and (source.kind in _MODULES or source.scope.key == EXPORTS):
                found = self.own(source, name) if name in source.scope.names else ()
            else:
                found = self.member(source, name)
            if found:
                return found
        return ()

    @remembered
    def _star_sources(self, site: Site) -> Values:
        sources: dict[Value, None] = {}
        queue = [site]
        for each in queue:
            self.reads.add(each.key)
            for source in [source for star in each.scope.stars for source in self.value(star, each)]:
                is_module = type(source) is Site and source.kind in _MODULES
                source = self._outside(source) if is_module else source
                if source not in sources and source is not site:
                    sources[source] = None
                    queue += [source] if is_module else []
        return tuple(sources)

    @remembered
    def module(self, importer: Site, spec: str) -> Values:
        return self._at(importer.language.find(self, importer.path, spec), importer)

    def _at(self, place: str | None, importer: Site) -> Values:
        if place is None:
            return ()
        if place in self.files:
            return (self.sites(place)[TOP],)
        return (Folder(place, importer),) if place.endswith("/") else (self.space(place[1:], importer),)

    def space(self, prefix: str, site: Site) -> Space:
        return Space(prefix, site.path[: site.path.rfind("/") + 1])

    @remembered
    def in_space(self, space: Space, name: str) -> Values:
        """Of several definitions the nearest count, as variants for different platforms. Many are no evidence."""
        full_name = f"{space.prefix}.{name}"
        paths = nearest(self.sharing(full_name), space.seen_from)
        return merged([self.shared(path, full_name) for path in paths]) if len(paths) <= _MOST_VARIANTS else ()

    def shared(self, path: str, full_name: str) -> Values:
        return self.own(self.sites(path)[SHARED], full_name)
