"""May this call go ahead?"""
